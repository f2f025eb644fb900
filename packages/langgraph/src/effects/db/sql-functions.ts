// Which words before a parenthesis leave a SELECT a read. A function of the user's own may do anything, so it counts as
// a write unless its name says that it reads.

const words = (text: string): string[] => text.trim().split(/\s+/);

const SYNTAX = words(`
  select from join where on using and or not in exists any all some as values over filter within group by having when
  then else case between like ilike is distinct union intersect except lateral limit offset row array materialized
  rollup cube sets against match index key partition explain interval zone of with to varying escape
`);
const BUILT_IN = words(`
  count sum avg min max every bool_and bool_or stddev variance percentile_cont percentile_disc mode rank dense_rank
  row_number ntile lag lead first_value last_value group_concat string_agg coalesce nullif ifnull isnull if iif greatest
  least cast convert extract lower upper lcase ucase initcap length char_length octet_length trim ltrim rtrim btrim
  substr substring substring_index left right lpad rpad replace reverse repeat concat concat_ws format position strpos
  instr locate split_part translate starts_with field find_in_set md5 sha1 sha2 sha256 digest crypt encode decode hex
  unhex abs ceil ceiling floor round trunc truncate mod power pow sqrt exp ln log sign sin cos acos asin atan2 radians
  random rand now age date time datetime timestamp timezone year month day hour minute week curdate datediff
  timestampdiff strftime julianday unixepoch unix_timestamp from_unixtime make_interval clock_timestamp version database
  user unnest cardinality generate_series string_to_array row_to_json similarity word_similarity levenshtein unaccent
  plainto_tsquery phraseto_tsquery websearch_to_tsquery setweight bm25 snippet highlight uuid gen_random_uuid
  last_insert_id found_rows typeof pg_typeof format_type set_config varchar char numeric decimal vector halfvec json
`);
const HARMLESS = new Set([...SYNTAX, ...BUILT_IN]);
/** The families of built-in functions, some of which have a verb such as `set` in the name and still change nothing. */
const BUILT_IN_FAMILY = /^(jsonb?|array|regexp|date|to|ts|st|vec|current|cosine|l[12]|inner|pg_get)_/;
const READS = /(^|_)(get|find|match|search|list|fetch|lookup|count|is|has)(_|$)/;
const WRITES =
  /(^|_)(create|insert|upsert|update|delete|remove|set|add|save|send|mark|claim|lock|next|increment|http|and|or)(_|$)/;

export function isHarmlessCall(name: string): boolean {
  return HARMLESS.has(name) || BUILT_IN_FAMILY.test(name) || (READS.test(name) && !WRITES.test(name));
}
