"""Making and mending a spec by clicking on its pages.

The browser holds the `State`. A step takes one and gives the next, and makes no request.
"""
