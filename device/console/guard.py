"""Who may use the console: its own page, reached through loopback, with the token.

The token travels in a header and never in a cookie, which a browser would also hand to every
other port of the same machine.
"""

import re
import secrets

from flask import Response, abort, request

# Any port, since a tunnel's near end may have another. Any other name is DNS rebinding.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",  # the browser's disk must hold no palm
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "strict-origin",  # which leaves out the token, and keeps Origin
    "X-Content-Type-Options": "nosniff",
}


def is_token(offered: str, token: str) -> bool:
    return secrets.compare_digest(offered.encode(), token.encode())


def check_request(token: str) -> None:
    host = request.headers.get("Host", "")
    if not _LOOPBACK.fullmatch(host):
        abort(403, "the console answers only to 127.0.0.1 and localhost; use an SSH tunnel")
    site = request.headers.get("Sec-Fetch-Site", "none")
    own_origin = f"http://{host}"
    if site not in ("same-origin", "none") or (request.origin or own_origin) != own_origin:
        abort(403, "another site may not use the console; paste its address into a new tab")
    # The page's own files hold no data, and are what asks for the token.
    if request.endpoint not in ("page", "static") and not is_token(
        request.headers.get("Authorization", ""), f"Bearer {token}"
    ):
        abort(401, "this needs the token that the console printed")


def add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
