"""Put the raw files that data.dvc lists into data/, from COHORT_AUDIT_MIRROR or by download."""

import sys

from cohort_audit.errors import InputError
from cohort_audit.provenance.files import fetch, write_whole
from cohort_audit.settings.compose import compose


def main() -> None:
    settings = compose()
    for cycle in settings.reference.catalogue.values():
        for name, pin in cycle.files.items():
            found = fetch(f"{cycle.url}/{name}", pin, settings.data)
            if found != settings.data / name:
                write_whole(settings.data / name, found.read_bytes())


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
