from .alphabet import Alphabet as Alphabet
from .classifier import PatternClassifier as PatternClassifier
from .counting import NgramCounts as NgramCounts
from .counting import count_ngrams as count_ngrams
from .examples import read_examples as read_examples
from .learning import learn as learn
from .mining import mine as mine
from .patterns import Patterns as Patterns
