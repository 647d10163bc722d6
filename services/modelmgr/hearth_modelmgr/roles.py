"""Models that the owner has given to roles while Hearth was running."""

from hearth_common.database import Database
from hearth_common.settings import Settings
from hearth_common.wire.modelmgr import Role


class Roles:
    """The newer choice wins: one made here lasts until that role's setting is changed."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        rows = database.query("SELECT * FROM roles")
        self.chosen: dict[Role, str] = {
            role: model for role, model, setting in rows if setting == settings.model_for(role)
        }

    def choose(self, role: Role, model: str | None) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM roles WHERE role = ?", (role,))
            if model:
                connection.execute(
                    "INSERT INTO roles VALUES (?, ?, ?)", (role, model, self._settings.model_for(role))
                )
        self.chosen.pop(role, None)
        self.chosen.update({role: model} if model else {})
