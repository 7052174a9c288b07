// The keywords and functions of MySQL 8 and MariaDB that the subset knows.
const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Each is reserved in both servers, so it can't be a table's alias, and a comma after it starts no table. */
export const CLAUSES = words("WHERE GROUP HAVING ORDER LIMIT FETCH FOR LOCK INTO SET");
export const SET_OPERATORS = words("UNION EXCEPT INTERSECT");
export const SET_QUANTIFIERS = words("ALL DISTINCT");
export const JOIN_TYPES = words("INNER CROSS NATURAL LEFT RIGHT OUTER");
export const INDEX_HINTS = words("USE IGNORE FORCE");
export const SELECT_OPTIONS = words("ALL DISTINCT DISTINCTROW HIGH_PRIORITY STRAIGHT_JOIN");
export const WRITE_OPTIONS = words("LOW_PRIORITY HIGH_PRIORITY DELAYED IGNORE");

/** In an expression, these would lead to a table or to code that the expression's reader does not follow. */
export const NOT_IN_EXPRESSIONS = words("SELECT FROM JOIN STRAIGHT_JOIN TABLE PROCEDURE RETURNING");

/** Words that follow a table, or stand where one could. None is read as a table's name or alias. */
export const NOT_NAMES: ReadonlySet<string> = new Set([
  ...[CLAUSES, SET_OPERATORS, JOIN_TYPES, INDEX_HINTS, NOT_IN_EXPRESSIONS].flatMap((set) => [...set]),
  ...words("AS ON USING WITH VALUES PARTITION LATERAL INSERT REPLACE UPDATE DELETE"),
]);

/** Reserved words that a parenthesis may follow without making a call. */
export const OPERATORS_AND_TYPES = words(`
  ALL AND AS BETWEEN BINARY BY CASE DISTINCT DIV ELSE EXISTS HAVING IN INTERVAL LIKE NOT ON OR REGEXP RLIKE THEN
  SELECT VALUES WHEN WHERE XOR FROM FOR BOTH LEADING TRAILING CHAR DECIMAL FLOAT INT VARCHAR`);

/** These are keywords after a value or a closing parenthesis. Elsewhere they could name a stored function. */
export const SUFFIXES = words("AGAINST COLUMNS OVER");

/** The functions that write FROM between their arguments. */
export const TAKING_FROM = words("EXTRACT MID SUBSTR SUBSTRING TRIM");

/** With a space before the parenthesis, the servers look for a stored function of this name instead. */
export const SPACE_SENSITIVE = words(`
  ADDDATE BIT_AND BIT_OR BIT_XOR CAST COUNT CUME_DIST CURDATE CURTIME DATE_ADD DATE_SUB DENSE_RANK EXTRACT FIRST_VALUE
  GROUP_CONCAT JSON_ARRAYAGG JSON_OBJECTAGG LAG LEAD MAX MEDIAN MID MIN NOW NTH_VALUE NTILE PERCENT_RANK
  PERCENTILE_CONT PERCENTILE_DISC POSITION RANK STD STDDEV STDDEV_POP STDDEV_SAMP SUBDATE SUBSTR SUBSTRING SUM SYSDATE
  TRIM VARIANCE VAR_POP VAR_SAMP`);

// Functions that compute from their arguments alone (or the clock, chance, or the database's name).
// A grant's `functions` adds to these.
const FAMILIES = {
  aggregate: `avg bit_and bit_or bit_xor count group_concat json_arrayagg json_objectagg max min std stddev stddev_pop
    stddev_samp sum var_pop var_samp variance`,
  window: `cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number`,
  choice: `coalesce elt field greatest if ifnull isnull least nullif row`,
  math: `abs acos asin atan atan2 bit_count ceil ceiling conv cos cot crc32 degrees exp floor ln log log10 log2 mod pi
    pow power radians rand round sign sin sqrt tan truncate`,
  text: `ascii bin bit_length char_length character_length concat concat_ws find_in_set format from_base64 hex insert
    instr lcase left length locate lower lpad ltrim match md5 mid oct octet_length ord position quote regexp_instr
    regexp_replace regexp_substr repeat replace reverse right rpad rtrim sha sha1 sha2 soundex space strcmp substr
    substring substring_index to_base64 trim ucase unhex upper`,
  time: `adddate addtime convert_tz curdate current_date current_time current_timestamp curtime date date_add
    date_format date_sub datediff day dayname dayofmonth dayofweek dayofyear extract from_days from_unixtime get_format
    hour last_day localtime localtimestamp makedate maketime microsecond minute month monthname now period_add
    period_diff quarter sec_to_time second str_to_date subdate subtime sysdate time time_format time_to_sec timediff
    timestamp timestampadd timestampdiff to_days to_seconds unix_timestamp utc_date utc_time utc_timestamp week weekday
    weekofyear year yearweek`,
  json: `json_array json_array_append json_array_insert json_contains json_contains_path json_depth json_extract
    json_insert json_keys json_length json_merge_patch json_merge_preserve json_object json_overlaps json_pretty
    json_quote json_remove json_replace json_search json_set json_type json_unquote json_valid json_value`,
  other: `cast convert database inet6_aton inet6_ntoa inet_aton inet_ntoa schema uuid`,
  mysql: `any_value bin_to_uuid grouping regexp_like uuid_to_bin`,
  mariadb: `median percentile_cont percentile_disc`,
};

export const EVERYDAY_FUNCTIONS = words(Object.values(FAMILIES).join(" "));
