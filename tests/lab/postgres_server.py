"""A PostgreSQL server on loopback, with TLS, for the tests that run inside the lab."""

import shutil
import subprocess
from pathlib import Path

DATABASE = Path("/run/lab/postgres")
SERVER = max(Path("/usr/lib/postgresql").glob("*/bin"))


def sh(script: str, user: str = "root") -> None:
    subprocess.run(["sh", "-ec", script], cwd=DATABASE, user=user, check=True, stdout=subprocess.DEVNULL)


def start_postgres() -> None:
    DATABASE.mkdir()
    shutil.chown(DATABASE, "postgres")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    sh(f"""exec 2>setup.log
        for ca in ca stranger; do openssl req -x509 {key} -subj /CN=$ca -keyout $ca.key -out $ca.crt; done
        openssl req -x509 {key} -subj /CN=localhost -CA ca.crt -CAkey ca.key -keyout server.key -out server.crt \\
            -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
        {SERVER}/initdb -N -E UTF8 --locale=C data
        printf 'local all all trust\\nhostssl all all all scram-sha-256\\n' >data/pg_hba.conf
        cp -p server.key server.crt data
        {SERVER}/pg_ctl -D data -l log -o '-c ssl=on -k {DATABASE}' start
        {SERVER}/psql -h {DATABASE} -c "CREATE USER salt PASSWORD 'queue-secret'" -c 'CREATE DATABASE salt OWNER salt'
        """, "postgres")
