"""How right the cards have been."""

from fastapi import APIRouter

routes = APIRouter(tags=["calibration"])
