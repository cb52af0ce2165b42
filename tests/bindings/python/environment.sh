# shellcheck shell=bash
# What test.sh and lint.sh both need. Source it, do not run it.

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../cmake/setup.sh"

install_packages git
python_environment binding-python fastapi==0.170.12 mypy==1.16.1 pip==25.1.1 pydantic==2.14.4 \
    pytest==9.2.0 ruff==0.12.0 uvicorn==0.59.0
# shellcheck disable=SC2034 # It is for the script that sources this.
tools=$cache/binding-python/bin
