from .runtime.errors import UnknownWordError as UnknownWordError
from .runtime.errors import WordkinError as WordkinError
from .runtime.errors import WordkinWarning as WordkinWarning
from .text.corpus import Corpus as Corpus
from .text.reading import read as read
