"""Hooks for plugins, and the preferences learned from them."""

from fastapi import APIRouter

routes = APIRouter(tags=["intel"])
