"""Distances and averages on the globe."""

from math import asin, cos, radians, sin, sqrt

from crosspoll_events.observations import GeoPoint

_EARTH_RADIUS_M = 6_371_000


def distance_m(a: GeoPoint, b: GeoPoint) -> float:
    north, east = sin(radians(b.lat - a.lat) / 2), sin(radians(b.lng - a.lng) / 2)
    haversine = north**2 + cos(radians(a.lat)) * cos(radians(b.lat)) * east**2
    return 2 * _EARTH_RADIUS_M * asin(sqrt(min(1, max(0, haversine))))


def is_within(a: GeoPoint, b: GeoPoint, metres: float) -> bool:
    """Most pairs are ruled out by latitude alone, which is quick."""
    return abs(radians(b.lat - a.lat)) * _EARTH_RADIUS_M <= metres and distance_m(a, b) <= metres


def towards(a: GeoPoint, b: GeoPoint, share: float) -> GeoPoint:
    """The point that is `share` of the short way from `a` to `b`."""
    lng = _wrapped(a.lng + _wrapped(b.lng - a.lng) * share)
    return GeoPoint(lat=round(a.lat + (b.lat - a.lat) * share, 7), lng=round(lng, 7))


def rounded(point: GeoPoint | None, decimals: int = 3) -> GeoPoint | None:
    """Three decimals are about 100 m, and one is about 10 km."""
    return point and GeoPoint(lat=round(point.lat, decimals), lng=round(point.lng, decimals))


def is_real(point: GeoPoint) -> bool:
    """A device with no position may report zeros."""
    return abs(point.lat) <= 90 and abs(point.lng) <= 180 and bool(point.lat or point.lng)


def _wrapped(degrees: float) -> float:
    return (degrees + 180) % 360 - 180
