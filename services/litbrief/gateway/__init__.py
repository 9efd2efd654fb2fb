"""The one service that clients call: identity, quotas, routing and each report's life.

A report passes through `reports` (accepted), `admission` (queued), `runner` (leased),
`pipeline` (made), `journal` (stored) and `feed` (streamed), in that order.
"""
