"""Who may do what. Every page, API route and socket needs a line here, or `test_walk.py` fails.

A page's rule holds for every method. Pages and sockets take a session, and the API a session or a token.
"""

from enum import Flag, auto


class Who(Flag):
    ANONYMOUS = auto()
    DISABLED = auto()
    """An admin and a member, who still has a session and a token."""
    OUTSIDE_ANALYST = auto()
    OUTSIDE_ANNOTATOR = auto()
    OUTSIDE_ADMIN = auto()
    MEMBER_ANALYST = auto()
    MEMBER_ANNOTATOR = auto()
    """A member who has since been made an annotator."""
    MEMBER_ADMIN = auto()
    OWNER = auto()
    """The analyst who owns the case, made the search and gets the camera's alerts."""
    HOLDER = auto()
    """The annotator who holds the item that was drawn from the case."""


NO_ONE = Who(0)
ANYONE = ~NO_ONE
SIGNED_IN = ~(Who.ANONYMOUS | Who.DISABLED)
ADMINS = Who.OUTSIDE_ADMIN | Who.MEMBER_ADMIN
MEMBERS = Who.OWNER | Who.MEMBER_ANALYST | Who.MEMBER_ADMIN
ANALYSTS_AND_ADMINS = MEMBERS | ADMINS | Who.OUTSIDE_ANALYST
ANNOTATORS_AND_ADMINS = ADMINS | Who.OUTSIDE_ANNOTATOR | Who.MEMBER_ANNOTATOR | Who.HOLDER

_TABLE = [
    (NO_ONE, "/api/"),
    (NO_ONE, "/metrics"),  # It has a token of its own, which is no person's.
    (
        ANYONE,
        """
        /healthz
        /sign-in/
        /sign-in/second-factor/
        /sign-in/oidc/
        /sign-in/oidc/callback/
        /sign-out/
        /link/{secret}/
        /api/docs
        /api/openapi.json
        """,
    ),
    (
        SIGNED_IN,  # Each shows and changes only the caller's own.
        """
        /
        /account/
        /account/tokens/
        /account/tokens/{token_id}/revoke/
        /account/identity/
        /account/factors/
        /account/factors/app/
        /account/factors/app/remove/
        /account/factors/keys/
        /account/factors/keys/{pk}/remove/
        /account/factors/codes/
        /account/factors/codes/renew/
        /live/
        GET /api/cases
        GET /api/live/sources
        GET /api/live/alerts
        GET /api/tools
        GET /api/public-key
        GET /api/quotas
        """,
    ),
    (
        ANALYSTS_AND_ADMINS,
        """
        /cases/
        /search/
        POST /api/cases
        GET /api/policies/choices
        SOCKET /ws/alerts/
        """,
    ),
    (
        MEMBERS,
        """
        /cases/{case_id}/
        /cases/{case_id}/title/
        /cases/{case_id}/members/
        /cases/{case_id}/members/add/
        /cases/{case_id}/tools/{tool}/
        /cases/{case_id}/review/
        /cases/{case_id}/cameras/
        /cases/{case_id}/subjects/
        /cases/{case_id}/findings/
        /cases/{case_id}/exports/
        /cases/{case_id}/redaction/
        /cases/{case_id}/custody/
        /files/{file_id}/frame
        /files/{file_id}/crop
        /files/{file_id}/proxy
        /runs/{run_id}/steps/{number}/pictures/{place}
        SOCKET /ws/cases/{case_id}/
        GET PATCH /api/cases/{case_id}
        POST /api/cases/{case_id}/files
        PUT /api/cases/{case_id}/files/{name}
        GET PATCH DELETE /api/files/{file_id}
        GET /api/files/{file_id}/original
        POST /api/files/{file_id}/retry
        GET POST /api/files/{file_id}/clock
        GET /api/files/{file_id}/step
        POST /api/cases/{case_id}/runs
        POST /api/cases/{case_id}/calls
        GET /api/runs/{run_id}
        POST /api/runs/{run_id}/cancel
        GET /api/runs/{run_id}/feedback
        POST /api/runs/{run_id}/right
        POST /api/runs/{run_id}/wrong
        POST /api/runs/{run_id}/review
        GET /api/cases/{case_id}/review
        GET /api/cases/{case_id}/timeline
        POST /api/searches
        POST /api/cases/{case_id}/indexing
        GET POST /api/cases/{case_id}/subjects
        PATCH DELETE /api/subjects/{subject_id}
        POST /api/subjects/{subject_id}/sightings
        PATCH /api/sightings/{sighting_id}
        POST /api/sightings/{sighting_id}/picture
        GET POST /api/cases/{case_id}/findings
        PATCH /api/cases/{case_id}/findings/{finding_id}
        GET /api/cases/{case_id}/findings.csv
        GET /api/cases/{case_id}/findings.json
        GET POST /api/cases/{case_id}/redaction
        POST /api/cases/{case_id}/redaction/boxes
        DELETE /api/cases/{case_id}/redaction/boxes/{box_id}
        GET POST /api/cases/{case_id}/exports
        GET DELETE /api/cases/{case_id}/exports/{export_id}
        GET /api/cases/{case_id}/exports/{export_id}/download
        GET /api/cases/{case_id}/exports/{export_id}/clips/{place}
        GET /api/cases/{case_id}/custody
        POST /api/cases/{case_id}/hold
        POST /api/live/alerts/{alert_id}/acknowledge
        """,
    ),
    (Who.OWNER | Who.MEMBER_ADMIN, "DELETE /api/cases/{case_id}"),
    (Who.MEMBER_ADMIN, "DELETE /api/cases/{case_id}/hold"),
    (Who.OWNER | Who.MEMBER_ANALYST, "/cases/{case_id}/members/{user_id}/remove/"),  # The one removed is that analyst.
    (
        Who.OWNER,
        """
        POST /api/cases/{case_id}/review/open
        POST /api/cases/{case_id}/review/close
        /search/{search_id}/
        GET /api/searches/{search_id}
        POST /api/searches/{search_id}/pins
        POST DELETE /api/searches/{search_id}/indexing
        """,
    ),
    (
        Who.OWNER | ADMINS,  # A camera's recipients.
        """
        /live/{source_id}/
        /live/{source_id}/picture
        GET /api/live/sources/{source_id}
        GET /api/live/sources/{source_id}/picture
        GET /api/live/sources/{source_id}/files
        """,
    ),
    (
        ANNOTATORS_AND_ADMINS,  # Without the lease, they see an item's question and its place in the queue.
        """
        /review/
        /review/new/
        /review/quality/
        /review/items/{item_id}/
        SOCKET /ws/review/items/{item_id}/
        GET /api/review/cases
        GET POST /api/review/items
        POST /api/review/next
        POST /api/review/items/{item_id}/take
        GET /api/review/quality
        GET /api/review/rules
        """,
    ),
    (
        Who.HOLDER,
        """
        /review/items/{item_id}/view
        /review/items/{item_id}/tools/{tool}/
        /review/items/{item_id}/pictures/{observation_id}/{place}
        /review/files/{file_id}/frame
        /review/files/{file_id}/crop
        /review/files/{file_id}/proxy
        GET /api/review/items/{item_id}
        POST /api/review/items/{item_id}/edits
        POST /api/review/items/{item_id}/submit
        POST /api/review/items/{item_id}/skip
        POST /api/review/items/{item_id}/approve
        POST /api/review/items/{item_id}/return
        """,
    ),
    (
        Who.HOLDER | ADMINS,  # Here the annotator is also the one who wrote the item's question.
        """
        POST /api/review/items/{item_id}/drop
        POST /api/review/items/{item_id}/reopen
        """,
    ),
    (
        ADMINS,  # With them goes every outside address and every path on the server.
        """
        /people/
        /people/invitations/
        /people/invitations/{link_id}/withdraw/
        /people/{user_id}/reset/
        /people/{user_id}/role/
        /people/{user_id}/disable/
        /people/{user_id}/enable/
        /people/{user_id}/reset-factors/
        /people/factors/require/
        /people/factors/waive/
        /operations/
        GET /api/operations
        /quotas/
        POST /api/quotas
        /privacy/
        GET /api/custody/log
        GET /api/custody/check
        GET POST /api/custody/retention
        /rules/
        /rules/new/
        /rules/restore/
        /rules/{key}/
        /rules/{key}/on/
        /rules/{key}/off/
        /rules/{key}/delete/
        /live/new/
        /live/{source_id}/edit/
        /live/{source_id}/pause/
        /live/{source_id}/resume/
        /live/{source_id}/delete/
        POST /api/live/sources
        PUT DELETE /api/live/sources/{source_id}
        POST /api/live/sources/{source_id}/pause
        POST /api/live/sources/{source_id}/resume
        POST /api/review/rules
        POST /api/review/items/{item_id}/assign
        POST /api/review/items/{item_id}/gold
        /datasets/
        /datasets/{number}/
        GET POST /api/datasets
        GET PUT PATCH /api/datasets/pool
        DELETE /api/datasets/pool/imported
        POST /api/datasets/withdrawals/retry
        GET /api/datasets/{number}
        GET /api/datasets/{number}/export
        GET /api/datasets/{number}/left-out
        GET /api/datasets/{number}/withdrawn
        POST /api/datasets/{number}/verify
        /training/
        /training/new/
        /training/{number}/
        GET POST /api/training/jobs
        GET /api/training/jobs/{number}
        GET /api/training/jobs/{number}/progress
        POST /api/training/jobs/{number}/cancel
        POST /api/training/jobs/{number}/resume
        GET POST /api/training/schedules
        PATCH DELETE /api/training/schedules/{number}
        /policies/
        /policies/{number}/
        /policies/comparisons/{number}/
        GET POST /api/policies
        GET PATCH DELETE /api/policies/{number}
        GET POST /api/policies/{number}/comparisons
        POST /api/policies/{number}/promote
        POST /api/policies/{number}/rollback
        GET /api/policies/comparisons/{number}
        POST /api/policies/comparisons/{number}/cancel
        GET /api/policies/switches
        """,
    ),
]

PAGE = "PAGE"
_STATED = [
    (f"{method} {words[-1]}", who)
    for who, lines in _TABLE
    for words in map(str.split, lines.strip().splitlines())
    for method in words[:-1] or [PAGE]
]
RULES = dict(_STATED)
assert len(RULES) == len(_STATED), "a route has two rules"
