"""Model profiles in modelmgr.db."""

from hearth_common.database import Database
from hearth_common.wire.modelmgr import ModelProfile


class ProfileStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.by_digest: dict[str, ModelProfile] = {
            digest: ModelProfile.model_validate_json(profile)
            for digest, profile in database.query("SELECT digest, profile FROM profiles")
        }

    def save_profile(self, digest: str, profile: ModelProfile) -> None:
        with self._database.transaction() as connection:
            connection.execute("REPLACE INTO profiles VALUES (?, ?)", (digest, profile.model_dump_json()))
        self.by_digest[digest] = profile
