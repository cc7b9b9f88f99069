import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import servers
import warehouses
from hypothesis import HealthCheck, settings

import fpm_sql

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("FPM_SQL_EXAMPLES", "20")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def connection():
    with duckdb.connect() as opened:
        yield opened


@pytest.fixture
def shop(tmp_path):
    return fpm_sql.demo(tmp_path / "shop.duckdb")


@pytest.fixture
def cli(tmp_path):
    """Run the real command in the test's folder, and check its status."""

    def run(*arguments, status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "fpm_sql", *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("FPM_SQL_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set FPM_SQL_DATA to the public data; see docs/benchmarks.md")
    return folder


@pytest.fixture(scope="session")
def cluster():
    with servers.postgres() as started:
        yield started


@pytest.fixture(scope="session")
def spark_session():
    with servers.spark() as session:
        yield session


@pytest.fixture
def postgres(cluster):
    import psycopg

    with psycopg.connect(cluster.address(), autocommit=True) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        yield warehouses.Postgres(connection)


@pytest.fixture
def spark(spark_session):
    warehouse = warehouses.Spark(spark_session)
    warehouse.clear()
    return warehouse


@pytest.fixture(
    params=[pytest.param(name, marks=getattr(pytest.mark, name)) for name in ("postgres", "spark")]
)
def warehouse(request):
    return request.getfixturevalue(request.param)
