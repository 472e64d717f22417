"""Preference data, and the twin's training."""

from fastapi import APIRouter

routes = APIRouter(tags=["refinement"])
