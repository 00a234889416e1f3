"""Every protocol, by name."""

from scoring.splits.debiased import DEBIASED
from scoring.splits.kfold import KFOLD
from scoring.splits.leave_one_out import LEAVE_ONE_OUT
from scoring.splits.netflix import NETFLIX
from scoring.splits.protocol import Protocol
from scoring.splits.random import RANDOM
from scoring.splits.temporal import TEMPORAL

PROTOCOLS: dict[str, Protocol] = {
    protocol.name: protocol for protocol in (NETFLIX, RANDOM, TEMPORAL, LEAVE_ONE_OUT, DEBIASED, KFOLD)
}
