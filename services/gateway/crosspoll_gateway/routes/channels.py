"""Push channels."""

from fastapi import APIRouter

routes = APIRouter(tags=["channels"])
