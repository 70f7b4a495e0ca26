"""Counting events in a span of time: the queries, and the arithmetic on their answers.

Counters are screened on the server (`screen`), and those that are not plain are read from their samples: by
`steady` where they only grow, and else by the `model`. `fetched` follows the newest minutes between evaluations.
Other indicators count in PromQL (`survey`, `reading`).
"""
