"""Finding or building the Reference that the settings ask for, and estimates from microdata."""

from pathlib import Path

from cohort_audit.bundled import RECEIPTS
from cohort_audit.errors import InputError
from cohort_audit.provenance.files import Say, quiet, write_whole
from cohort_audit.settings.schema import Settings
from cohort_audit.settings.survey import Survey
from cohort_audit.survey import storage
from cohort_audit.survey.estimates import Anchor, anchor
from cohort_audit.survey.reduce import build_reference, checked_microdata, fingerprint
from cohort_audit.survey.reference import Reference
from cohort_audit.survey.respondents import Respondents, respondents_of


def reference_for(settings: Settings, say: Say = quiet) -> Reference | None:
    """Take the shipped Reference if it was built from these settings; else reduce the microdata."""
    survey, instrument = _survey_of(settings), settings.instrument
    if survey is None:
        return None
    if survey.file:
        _require_known_groups(survey, settings)
        return storage.loads(storage.dumps(build_reference(survey, instrument, settings.data, say)))
    wanted = fingerprint(survey, instrument)
    shipped = RECEIPTS / "reference" / _file_name(settings)
    if shipped.is_file() and (reference := storage.load(shipped)).fingerprint == wanted:
        return reference
    folder = settings.data / f"reference-{wanted[:12]}"
    if not (folder / _file_name(settings)).is_file():
        write_reference(settings, folder, say)
    return storage.load(folder / _file_name(settings))


def write_reference(settings: Settings, folder: Path, say: Say = quiet) -> Path:
    """Reduce the microdata afresh. Nothing is written unless the published checks pass."""
    reference = build_reference(require_survey(settings), settings.instrument, settings.data, say)
    write_whole(path := folder / _file_name(settings), storage.dumps(reference))
    return path


def respondents_for(settings: Settings, where: str = "TRUE", say: Say = quiet) -> Respondents:
    survey = require_survey(settings)
    data, _ = checked_microdata(survey, settings.instrument, settings.data, where, say)
    return respondents_of(data, survey, settings.instrument)


def anchors(settings: Settings, where: str | None = None, say: Say = quiet) -> dict[str, Anchor]:
    """Estimates for "all" and each "axis=level"; or only for those who meet an SQL condition."""
    require_survey(settings)
    if where is not None:
        people = respondents_for(settings, where, say)
        return {"all": anchor(people, people.sample.data.where(where))}
    reference = reference_for(settings, say)
    assert reference
    groups = {f"{a}={k}": found for a, own in reference.anchors.items() for k, found in own.items()}
    return {"all": reference.everyone, **groups}


def require_survey(settings: Settings) -> Survey:
    if (survey := _survey_of(settings)) is None:
        raise InputError(
            f"No survey has the {settings.instrument.label}. Choose another instrument, or "
            "describe your own survey under `reference` (see docs/your-survey.md)."
        )
    return survey


def _survey_of(settings: Settings) -> Survey | None:
    """The chosen survey, if it asked the chosen instrument."""
    survey = settings.reference
    return survey if survey and survey.items_of(settings.instrument.name) else None


def _require_known_groups(survey: Survey, settings: Settings) -> None:
    """A group under another key would anchor nothing, in silence."""
    for axis, levels in survey.groups.items():
        known = settings.axis[axis].levels if axis in settings.axis else {}
        if not levels.keys() & known.keys():
            raise InputError(
                f"reference.groups.{axis} has {', '.join(levels)}, which match no cohort. Use "
                + (
                    f"the keys {', '.join(known)}"
                    if known
                    else f"the axes {', '.join(settings.axis)}"
                )
                + ", or define yours under `axis`."
            )


def _file_name(settings: Settings) -> str:
    # An instrument's name is the user's text, so it is reduced to what is safe in a file name.
    instrument = "".join(filter(str.isalnum, settings.instrument.name))
    return f"{require_survey(settings).name}-{instrument}.json.gz"
