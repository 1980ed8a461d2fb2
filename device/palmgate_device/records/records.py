"""All the records on one connection, and the two ways in which an attempt ends."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, tzinfo

from palmgate.store.database import Store
from palmgate.store.people import People
from palmgate_device.records.access import Access, refusal
from palmgate_device.records.credentials import Claim, Credentials
from palmgate_device.records.delays import Delays
from palmgate_device.records.log import Log, LogLimits
from palmgate_device.records.moment import Moment, local_time, system_moment
from palmgate_device.records.odometer import Odometer
from palmgate_device.records.profiles import Profiles
from palmgate_device.records.reserve import Reserve
from palmgate_device.records.rules import Rules
from palmgate_device.records.schema import migrations
from palmgate_device.records.vocabulary import Event, Reason


class Records:
    """Nothing is cached, so a change by another process counts at once. Use one in each thread."""

    def __init__(
        self,
        store: Store,
        now: Callable[[], Moment] = system_moment,
        zone: tzinfo | None = None,
        limits: LogLimits | None = None,
    ) -> None:
        """`zone` is the door's time zone, or None for the system's."""
        store.migrate(migrations)
        self.store, self.now, self.zone = store, now, zone
        self.people = People(store)
        self.profiles = Profiles(store)
        self.credentials = Credentials(store)
        self.rules = Rules(store)
        self.delays = Delays(store, now)
        self.odometer = Odometer(store)
        self.reserve = Reserve(store.data_dir)
        self.log = Log(store, now, limits or LogLimits())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The store's transaction, which draws on the reserve if the disk is full."""
        self.reserve.make_room()
        with self.store.transaction():
            yield

    def local(self, wall: float) -> datetime:
        """An instant, in the door's time zone."""
        return local_time(wall, self.zone)

    def today(self) -> date:
        return self.local(self.now().wall).date()

    def midnight(self, day: date) -> float:
        """The instant at which a day starts at the door."""
        return datetime.combine(day, time(), self.zone).timestamp()

    def refusal(self, person_id: int, by_hand: bool = True) -> Reason | None:
        """Why the rules would refuse this person now, if they would."""
        profile = self.profiles.with_id(person_id)
        if profile is None:
            return Reason.REMOVED
        if by_hand and not profile.hands:
            return Reason.NOT_ENROLLED
        if not (by_hand or (profile.card_and_code and profile.has_card and profile.has_code)):
            return Reason.WRONG_METHOD
        schedules = self.rules.schedules_of(person_id)
        access = Access(profile.suspended, profile.valid_from, profile.valid_until, schedules)
        now = self.now()
        return refusal(access, self.rules.holidays(), self.local(now.wall) if now.trusted else None)

    def admit(
        self, person_id: int, by_hand: bool = True, claim: Claim | None = None, detail: str = ""
    ) -> Reason | None:
        """Apply the rules to someone who has proved who they are, and log the answer.

        None means that the grant is on disk. If it can't be, this raises StoreError.
        """
        with self.transaction():
            withdrawn = claim is not None and not self.credentials.still_holds(person_id, claim)
            reason = Reason.REMOVED if withdrawn else self.refusal(person_id, by_hand)
            if reason is None:
                self.delays.clear(person_id)
            event = Event.REFUSED if reason else Event.GRANTED
            self.log.record(event, person_id, reason, detail=detail)
            return reason

    def refuse(self, reason: Reason, claim: Claim | None = None, detail: str = "") -> None:
        """Log a failed attempt, and slow the next one if it may have been a guess."""
        with self.transaction():
            if reason.counts:
                self.delays.failed(claim)
            person_id = claim.person.id if claim and claim.person else None
            self.log.record(Event.REFUSED, person_id, reason, detail=detail)

    def tidy(self) -> None:
        """Prune the log and refill the reserve. It writes nothing when neither is due."""
        while self.log.prune():
            pass
        self.reserve.refill()
