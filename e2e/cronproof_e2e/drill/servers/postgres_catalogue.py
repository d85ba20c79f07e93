"""The queries that read a PostgreSQL database's catalogue."""

_FIRST_OID = 16384  # those below come with the server
_OWN_SCHEMAS = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"

RELATIONS = f"""
WITH serial AS (
  SELECT attrelid AS relation, attnum, attrelid::regclass || '.' || attname AS series
  FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
  WHERE attrelid >= {_FIRST_OID} AND (attidentity <> '' OR pg_get_expr(adbin, adrelid) LIKE 'nextval(%')
), numbered AS (
  TABLE serial UNION ALL
  SELECT conrelid, conkey[1], series
  FROM pg_constraint JOIN serial ON (relation, attnum) = (confrelid, confkey[1])
)
SELECT c.oid::regclass::text, c.relkind::text, (
  SELECT coalesce(json_agg(json_build_array(attname, format_type(atttypid, atttypmod), attgenerated <> '', (
    SELECT min(series) FROM numbered WHERE (relation, numbered.attnum) = (c.oid, a.attnum)
  )) ORDER BY attnum), '[]')
  FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE c.oid >= {_FIRST_OID} AND {_OWN_SCHEMAS} AND (relkind <> 'm' OR relispopulated) ORDER BY 1
"""
"""Each relation, with its columns, and for each column that holds serial numbers, their series."""

DEFINITIONS = rf"""
WITH own AS (
  SELECT c.* FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid >= {_FIRST_OID} AND {_OWN_SCHEMAS} AND relkind IN ('r', 'p', 'v', 'm', 'f')
)
SELECT subject, regexp_replace(definition, '::(character varying|\w+)(\[\])?|[()]|\s+(?=\s)', '', 'g') FROM (
  SELECT relation::regclass::text, definition FROM (
    SELECT indrelid, concat(
      CASE WHEN NOT indisvalid THEN 'invalid ' END, CASE WHEN indisunique THEN 'unique ' END,
      'index', substring(pg_get_indexdef(indexrelid) FROM ' USING .*'))
    FROM pg_index WHERE indrelid >= {_FIRST_OID}
    UNION ALL SELECT conrelid, pg_get_constraintdef(oid)
    FROM pg_constraint WHERE conrelid >= {_FIRST_OID} AND contype IN ('c', 'f', 'x')
    UNION ALL SELECT tgrelid, concat(CASE tgenabled WHEN 'D' THEN 'disabled ' END, 'trigger ', tgname)
    FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL SELECT polrelid, concat('policy ', polname) FROM pg_policy
    UNION ALL SELECT oid, concat('part of ', inhparent::regclass, ' ', pg_get_expr(relpartbound, oid))
    FROM own JOIN pg_inherits ON inhrelid = oid
    UNION ALL SELECT oid, concat('as', pg_get_viewdef(oid)) FROM own WHERE relkind IN ('v', 'm')
    UNION ALL SELECT oid, concat('grants ', privilege_type, ' to ', grantee::regrole)
    FROM own, aclexplode(relacl) WHERE grantee <> relowner
    UNION ALL SELECT oid, concat('comment ', description) FROM own JOIN pg_description ON objoid = oid
  ) AS found (relation, definition) WHERE relation IN (SELECT oid FROM own)
  UNION ALL SELECT nspname::text, 'schema' FROM pg_namespace n WHERE oid >= {_FIRST_OID} AND {_OWN_SCHEMAS}
  UNION ALL SELECT proname::text, concat('function ', md5(prosrc))
  FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE p.oid >= {_FIRST_OID} AND {_OWN_SCHEMAS}
  UNION ALL SELECT enumtypid::regtype::text, concat('value ', enumlabel) FROM pg_enum
  UNION ALL SELECT 'large object', md5(lo_get(oid)) FROM pg_largeobject_metadata
) AS found (subject, definition) ORDER BY 1, 2
"""
"""All that is neither a row nor a column.

An index has no name here, as the server numbers those of a table that is built again. Casts and brackets
are left out, as a dump that is loaded moves them.
"""

SCHEMA_VERSION = "SELECT " + ", ".join(
    f"(SELECT count(*) || '/' || sum(xmin::text::bigint) FROM pg_{catalogue} WHERE {key} >= {_FIRST_OID})"
    for catalogue, key in {
        **dict.fromkeys(("class", "namespace", "proc", "constraint", "trigger", "attrdef"), "oid"),
        **dict.fromkeys(("policy", "rewrite", "enum", "largeobject_metadata"), "oid"),
        "attribute": "attrelid",
        "index": "indexrelid",
        "description": "objoid",
        "largeobject": "loid",
    }.items()
)
"""It changes with any change of the above, as each leaves a new version of a row in one of these."""
