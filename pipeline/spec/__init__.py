"""Settings and spec files, read however they were saved and validated before anything runs."""

from pipeline.spec.agent import is_example_agent, product_token
from pipeline.spec.catalog import load_spec, parse_spec, schema_text, spec_names
from pipeline.spec.environment import env_example, load_environment
from pipeline.spec.settings import load_settings
from pipeline.spec.text import read_text
from pipeline.spec.url_list import read_url_list

__all__ = [
    "env_example",
    "is_example_agent",
    "load_environment",
    "load_settings",
    "load_spec",
    "parse_spec",
    "product_token",
    "read_text",
    "read_url_list",
    "schema_text",
    "spec_names",
]
