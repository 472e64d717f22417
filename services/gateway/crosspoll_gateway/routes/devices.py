"""Devices and their credentials."""

from fastapi import APIRouter

routes = APIRouter(tags=["devices"])
