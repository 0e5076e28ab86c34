"""Copilot CLI's todo list is a table that the model changes in SQL, so its statements are replayed on a copy.

The copy is in memory and holds only ids and statuses. The host's own database may be gone, or ahead of the
transcript.
"""

from contextlib import closing
from dataclasses import dataclass, field

from compactor.core.events import Todo, Todos
from compactor.transcript.tools import todo_status

_SCHEMA = """
    CREATE TABLE todos (id TEXT PRIMARY KEY, title, description, status DEFAULT 'pending', created_at, updated_at);
    CREATE TABLE todo_deps (todo_id, depends_on);
"""
_FUNCTIONS = ("datetime", "like", "coalesce", "lower", "upper", "count", "current_timestamp")
_LONGEST = 100_000
_MOST_STEPS = 50_000
_MOST_STATEMENTS = 200
_MOST_TODOS = 500


@dataclass
class TodoTable:
    statuses: dict[str, str] = field(default_factory=dict)

    def run(self, line: int, query: str) -> list[Todos]:
        """What the query changes."""
        if "todos" not in query.lower() or len(query) > _LONGEST or query.count(";") > _MOST_STATEMENTS:
            return []
        rows = self._rows_after(query)
        if rows is None:
            return []
        before, self.statuses = self.statuses, {id: status for id, _, status in rows}
        changed = [
            Todo(id, title, todo_status(status)) for id, title, status in rows if title or status != before.get(id)
        ]
        changed += [Todo(id, "", "cancelled") for id in before if id not in self.statuses]
        return [Todos(line, changed, whole_list=False)] if changed else []

    def _rows_after(self, query: str) -> list[tuple[str, str, str]] | None:
        import sqlite3 as sql

        plain = (sql.SQLITE_SELECT, sql.SQLITE_READ, sql.SQLITE_INSERT, sql.SQLITE_UPDATE, sql.SQLITE_DELETE)

        def authorise(action: int, _: str | None, name: str | None, *__: str | None) -> int:
            is_harmless = action == sql.SQLITE_TRANSACTION or (action == sql.SQLITE_FUNCTION and name in _FUNCTIONS)
            return sql.SQLITE_OK if action in plain or is_harmless else sql.SQLITE_DENY

        try:
            with closing(sql.connect(":memory:", isolation_level=None)) as copy:
                copy.executescript(_SCHEMA)
                copy.executemany("INSERT INTO todos (id, status) VALUES (?, ?)", self.statuses.items())
                copy.setlimit(sql.SQLITE_LIMIT_LENGTH, 10_000)
                copy.set_authorizer(authorise)
                copy.set_progress_handler(lambda: 1, _MOST_STEPS)
                copy.executescript(query)
                rows = copy.execute("SELECT id, title, status FROM todos ORDER BY rowid").fetchall()
        except (sql.Error, ValueError):
            return None
        return [(str(id)[:100], str(title or ""), str(status)[:20]) for id, title, status in rows[-_MOST_TODOS:]]
