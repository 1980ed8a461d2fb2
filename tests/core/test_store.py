import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import palmgate
from palmgate.errors import InputError, StoreError
from palmgate.store.database import DATABASE_FILE, KEY_FILE, Store
from palmgate.store.packing import pack, unpack
from palmgate.store.people import People
from support.shots import photo, photos

SEALED_TABLES = ("samples", "features", "sketches")


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_only_the_owner_can_read_the_files(gate):
    gate.enroll("ada", photo(0))
    folder = gate.store.data_dir
    assert folder.stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to stand in for sudo")
def test_files_made_under_sudo_belong_to_the_folders_owner(tmp_path):
    os.chown(tmp_path, 1234, 1234)
    with palmgate.open(tmp_path) as gate:
        gate.enroll("ada", photo(0))
        assert {path.stat().st_uid for path in tmp_path.iterdir()} == {1234}


def test_samples_and_features_are_not_readable_on_disk(gate):
    probe = gate.look(photo(0))
    gate.enroll("ada", probe)
    files, packed = on_disk(gate.store.data_dir), pack(probe.features[0])
    assert b"IHDR" not in files and packed[500:532] not in files
    assert np.array_equal(gate.recogniser.samples.crop(1, 1).image, probe.crops[0].image)


def test_features_derived_from_a_sample_are_those_of_its_probe(gate):
    probe = gate.look(photo(0))
    gate.enroll("ada", probe)
    assert pack(gate.recogniser.samples.derive(1, 1)) == pack(probe.features[0])


def test_removal_leaves_nothing_in_the_database_or_its_journal(gate):
    gate.enroll("Ada Unmistakable", photos(0))
    sealed = [
        row[0] for table in SEALED_TABLES for row in gate.store.rows(f"SELECT sealed FROM {table}")
    ]
    pieces = [blob[start : start + 16] for blob in sealed for start in range(0, len(blob) - 16, 97)]
    gate.enroll("ben", photos(1))
    with palmgate.open(gate.store.data_dir) as door:
        assert door.verify("ben", photo(1, 5)).accepted
        files = on_disk(gate.store.data_dir)
        assert sum(piece in files for piece in pieces) > len(pieces) * 0.9
        gate.remove("ada unmistakable")
        files = on_disk(gate.store.data_dir)
        assert not any(piece in files for piece in [*pieces, b"nmistakable"])
        assert door.verify("ben", photo(1, 5)).accepted


def test_a_removed_name_leaves_no_copy_in_pages_that_were_split(tmp_path):
    people = People(store := Store(tmp_path))
    store.rows("PRAGMA synchronous=OFF")
    names = [f"<{number * 7919 % 1201} {'x' * (number % 90)}>" for number in range(1200)]
    with store.transaction():
        for name in names:
            people.ensure(name)
    with store.transaction():
        for name in names[::2]:
            people.remove(name)
    files = on_disk(tmp_path)
    assert [name for name in names if name.encode() in files] == names[1::2]


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE hands SET person_id = 1",
        "UPDATE samples SET hand_id = 1",
        "UPDATE features SET sealed = (SELECT sealed FROM features WHERE sample_id = 2)",
        "UPDATE features SET sealed = x''",
    ],
)
def test_a_record_moved_to_another_person_does_not_open(gate, tampering):
    gate.enroll("ada", photo(0))
    gate.enroll("eve", photo(1))
    gate.store.rows(tampering)
    with pytest.raises(StoreError, match="damaged"):
        gate.verify("ada", photo(1, 5))


def test_a_missing_or_wrong_key_is_an_error_and_is_never_replaced(tmp_path):
    for name in ("ours", "theirs"):
        Store(tmp_path / name).close()
    (key := tmp_path / "ours" / KEY_FILE).unlink()
    with pytest.raises(StoreError, match="key is missing"):
        Store(tmp_path / "ours")
    assert not key.exists()
    shutil.copy(tmp_path / "theirs" / KEY_FILE, key)
    with pytest.raises(StoreError, match="not this database's key"):
        Store(tmp_path / "ours")


def test_a_database_from_a_newer_release_is_refused(gate):
    gate.store.rows(
        "INSERT INTO _sqlite_migrations (migration_set, name, applied_at) VALUES (?, ?, ?)",
        ["palmgate", "from_the_future", "2040-01-01"],
    )
    with pytest.raises(StoreError, match="newer release"):
        Store(gate.store.data_dir)


def test_a_damaged_database_is_an_error_and_is_left_alone(tmp_path):
    Store(tmp_path).close()
    (tmp_path / DATABASE_FILE).write_bytes(b"rubbish" * 1000)
    with pytest.raises(StoreError, match=DATABASE_FILE):
        Store(tmp_path)
    assert (tmp_path / DATABASE_FILE).read_bytes() == b"rubbish" * 1000


def test_first_starts_at_the_same_moment_share_one_key(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        stores = list(pool.map(Store, [tmp_path / "new"] * 6))
    assert len({store.vault.digest("x") for store in stores}) == 1


def test_names_that_look_alike_are_one_person(tmp_path):
    people = People(Store(tmp_path))
    spellings = ["Zoë O'Neil", "ZOE\u0308 O\u2019NEIL", "\u200bzoë\u00a0 o'neil"]
    assert len({people.ensure(name) for name in spellings}) == 1
    with pytest.raises(InputError):
        people.ensure("\u200b ")


def test_any_name_is_kept_or_clearly_refused(tmp_path):
    people = People(Store(tmp_path))

    @given(st.text(max_size=30) | st.sampled_from(["'; DROP TABLE people; --", "\udcff", " "]))
    def check(name):
        try:
            person = people.ensure(name)
        except InputError:
            assert not name.strip() or not name.isprintable()
        else:
            assert people.named(name) == people.named(person.name) == person

    check()


@given(
    st.lists(
        st.dictionaries(
            st.text(max_size=5),
            arrays(st.sampled_from(["u1", "i1", "f2", "f4"]), array_shapes(min_dims=0, min_side=0)),
            max_size=3,
        ),
        max_size=2,
    )
)
def test_features_come_back_as_they_were(features):
    for before, after in zip(features, unpack(pack(tuple(features))), strict=True):
        assert list(before) == list(after)
        for name, array in before.items():
            np.testing.assert_array_equal(after[name], array, strict=True)
