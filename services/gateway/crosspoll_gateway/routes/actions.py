"""What cards may run."""

from fastapi import APIRouter

routes = APIRouter(tags=["actions"])
