"""Signing a browser in and out."""

from fastapi import APIRouter

routes = APIRouter(tags=["sessions"])
