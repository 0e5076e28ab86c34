-- A database at schema version 1, holding one snapshot.
CREATE TABLE compactor_schema (version integer NOT NULL);
INSERT INTO compactor_schema VALUES (1);
CREATE TABLE compactor_snapshots (
    revision bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    scope_key text NOT NULL,
    session_key text NOT NULL,
    id text COLLATE "C" NOT NULL,
    format integer NOT NULL,
    created_at timestamptz NOT NULL,
    retention_until timestamptz NOT NULL,
    snapshot json NOT NULL
);
CREATE INDEX compactor_snapshots_by_session ON compactor_snapshots (session_key, revision);
CREATE INDEX compactor_snapshots_by_scope ON compactor_snapshots (scope_key, created_at, revision);
CREATE INDEX compactor_snapshots_by_id ON compactor_snapshots (id);
CREATE INDEX compactor_snapshots_by_retention ON compactor_snapshots (retention_until);
INSERT INTO compactor_snapshots (scope_key, session_key, id, format, created_at, retention_until, snapshot)
VALUES ('67dcedd2315ed64cf96b146e', 'b7e2e3cd7a62571859092d10', '3f9a1c2b4d5e', 1, '2026-01-01Z', '2100-01-01Z', '{
 "format": 1,
 "id": "3f9a1c2b4d5e",
 "text": "Record of this session before compaction 2, made by the compactor hook. Newer messages override it.\n## Instructions the user gave\n- \"Never edit files under migrations/.\"\n## Outside effects\n- refund_order re_71",
 "size": {
  "bytes": 209,
  "tokens": 49
 },
 "policy": "coding",
 "compaction": 2,
 "host": "worker",
 "session_id": "s1",
 "checkpoint_id": "line-3",
 "memory_scope": "acme",
 "created_at": "2026-01-01T00:00:00+00:00",
 "retention_until": "2100-01-01T00:00:00+00:00",
 "invariants": [
  {
   "id": "rules-survive",
   "status": "held"
  }
 ],
 "facts": [
  {
   "id": "0b1c2d3e",
   "kind": "constraint",
   "owner": "user",
   "tier": 1,
   "line": 1,
   "text": "Never edit files under migrations/.",
   "state": "kept",
   "reason": "shown in full",
   "cost": 40
  },
  {
   "id": "4f5a6b7c",
   "kind": "write",
   "owner": "tool",
   "tier": 2,
   "line": 2,
   "text": "refund_order re_71",
   "state": "shortened",
   "reason": "no room for the full form",
   "cost": 21,
   "full_text": "refund_order(order_id=88123) re_71",
   "evidence": {
    "tool": "refund_order",
    "arguments": "order_id=88123",
    "status": "done",
    "digest": "9d8c7b6a5f4e",
    "record_id": "re_71",
    "tool_call_id": "c1",
    "approval_id": "line-1"
   }
  }
 ]
}');
