"""From whatever the user calls a corpus to parts that give batches of documents."""

from wordkin.text.sources.files import as_path
from wordkin.text.sources.options import SourceOptions
from wordkin.text.sources.planning import Plan, Source, input_files, plan

__all__ = ["Plan", "Source", "SourceOptions", "as_path", "input_files", "plan"]
