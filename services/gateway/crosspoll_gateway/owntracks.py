"""What the OwnTracks app sends in HTTP mode."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from crosspoll_client.fields import Line
from crosspoll_client.observations import Latitude, Longitude
from crosspoll_common.errors import Problem
from crosspoll_events.observations import Fix, GeoPoint

KMH_IN_MPS = 3.6


class _Report(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    type: Literal["location", "transition", "encrypted"] = Field(alias="_type")
    tst: int = Field(default=0, ge=0, lt=2**33)
    lat: Latitude | None = None
    lon: Longitude | None = None
    acc: float | None = None
    vel: float | None = None
    inregions: list[Line] = Field(default_factory=list)
    event: Literal["enter", "leave"] | None = None
    desc: Line = ""


def fix_in(body: bytes, now: datetime) -> Fix | None:
    """None for anything else. If it were refused, the app would send it again for ever."""
    try:
        report = _Report.model_validate_json(body)
    except ValidationError:
        return None
    if report.type == "encrypted":
        raise Problem("The payload is encrypted. Clear the encryption key in OwnTracks; use HTTPS.")
    lat, lon = report.lat, report.lon
    region = report.desc if report.type == "transition" else next(iter(report.inregions), "")
    point = None if lat is None or lon is None else GeoPoint(lat=lat, lng=lon)
    if not (report.tst and (point or region)):
        return None
    return Fix(
        time=min(datetime.fromtimestamp(report.tst, UTC), now),
        point=point,
        accuracy_m=report.acc if report.acc and report.acc > 0 else None,
        speed_mps=report.vel / KMH_IN_MPS if report.vel and report.vel > 0 else None,
        region=region,
        crossing=report.event if report.type == "transition" and region else None,
    )
