"""Answers by single-use token."""

from fastapi import APIRouter

routes = APIRouter(tags=["answers"])
