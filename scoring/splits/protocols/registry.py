"""Every protocol, by name."""

from scoring.splits.protocols.debiased import DEBIASED
from scoring.splits.protocols.kfold import KFOLD
from scoring.splits.protocols.leave_one_out import LEAVE_ONE_OUT
from scoring.splits.protocols.netflix import NETFLIX
from scoring.splits.protocols.protocol import Protocol
from scoring.splits.protocols.random import RANDOM
from scoring.splits.protocols.temporal import TEMPORAL

PROTOCOLS: dict[str, Protocol] = {
    protocol.name: protocol for protocol in (NETFLIX, RANDOM, TEMPORAL, LEAVE_ONE_OUT, DEBIASED, KFOLD)
}
