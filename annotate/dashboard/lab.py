"""A folder's dashboard: the studies that it holds, and who may open it."""

from collections.abc import Sequence
from pathlib import Path

from annotate.errors import StudyError
from annotate.files import PRIVATE, AnyPath
from annotate.home import is_study, lab_of
from annotate.market import site_origin
from annotate.market.core import served_at
from annotate.study.journal import staff
from annotate.study.journal.staff import Role

OWN = "-"
"""Stands in an address for the folder that is served, beside the names of those in it."""


class Dashboard:
    """The dashboard of a study, or of a lab: a folder with a study in each of its subfolders.

    A link to a study opens that study. A link to a lab, or an owner's to the folder that is
    served, opens them all.

    >>> annotate.Dashboard("study").members()
    {}
    """

    def __init__(self, folder: AnyPath = ".") -> None:
        self.folder = Path(folder)
        if not (is_study(self.folder) or (self.folder / PRIVATE).is_dir()):
            raise StudyError(
                f"{folder} is not a study or a lab. Name one; `annotate serve FOLDER` starts a lab."
            )

    def invite(
        self,
        names: Sequence[str],
        role: Role,
        *,
        base_url: str | None = None,
        renew: bool = False,
    ) -> dict[str, str]:
        """Give every name a private link, or none if any is refused. `renew` ends the old one.

        >>> annotate.Dashboard("study").invite(["Eve"], "adjudicator")
        {'Eve': 'http://127.0.0.1:8000/dashboard/join/...'}
        """
        origin = site_origin(base_url or served_at(lab_of(self.folder)))
        paths = staff.invite(self.folder, names, role, renew=renew)
        return {name: origin + path for name, path in paths.items()}

    def revoke(self, names: Sequence[str]) -> None:
        """End these people's links, and sign them out.

        >>> dashboard = annotate.Dashboard("study")
        >>> links = dashboard.invite(["Eve", "Flo"], "viewer")
        >>> dashboard.revoke(["Eve"])
        >>> dashboard.members()
        {'Flo': 'viewer'}
        """
        staff.revoke(self.folder, names)

    def members(self) -> dict[str, Role]:
        """Return the role of everyone who has a link.

        >>> annotate.Dashboard("study").members()
        {}
        """
        return dict(staff.members(self.folder))


def folders(lab: Path) -> dict[str, Path]:
    """Return the served folder and the studies in it, by their names in an address."""
    inside = (path.parent for path in sorted(lab.glob("[!.]*/study.toml")))
    return {OWN: lab} | {folder.name: folder for folder in inside if folder.name != OWN}
