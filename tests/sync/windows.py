"""Sync windows, each as its difference from one that is always open, and whether it blocks the Application."""

ALWAYS_OPEN = {"kind": "allow", "schedule": "* * * * *", "duration": "20000h", "applications": ["*"]}
WINDOWS = [
    ({"schedule": "0 22 * * 7"}, True),
    ({"schedule": "0 22-6 * * *"}, True),
    ({"schedule": "@daily"}, True),
    ({"schedule": "0 0 22 * * *"}, True),
    ({"schedule": "*/0 * * * *"}, True),
    ({"duration": "1d"}, True),
    ({"duration": "1d", "namespaces": ["other"]}, True),
    ({"schedule": "5/15,1, 9-17 ? JAN-dec Mon-fri"}, False),
    ({"schedule": "TZ=UTC 0 22 * * *"}, False),
    ({"duration": "1d", "applications": ["other"]}, False),
    ({"duration": "1d", "namespaces": ["other"], "andOperator": True}, False),
    ({"kind": "Deny"}, False),
    ({"kind": "deny", "applications": []}, False),
]
