"""What the web app shows of the day."""

from fastapi import APIRouter

routes = APIRouter(tags=["today"])
