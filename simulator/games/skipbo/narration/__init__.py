"""Records a game of Skip-Bo as events, and tells it as text."""

from ....engine.core.game import Narration
from .drawing import position
from .notation import move_call
from .recorder import Recorder
from .teller import tell

NARRATION = Narration(recorder=Recorder, tell=tell, position=position, move=move_call)
