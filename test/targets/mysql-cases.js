// Statements on the tables orders, products and salaries, all with the columns below.
export const COLUMNS =
  "id int, total decimal(10,2), name varchar(50), created datetime, data json, FULLTEXT (name), KEY k (id)";

/** Each with the tables that it names. */
export const REPORTS = [
  ["select `id` from `orders` limit 0, 10", "orders"],
  ["SELECT COUNT(*) AS n, SUM(total) `Total sales`, AVG(total) 'mean' FROM shop.orders;", "orders"],
  [
    "select date_format(created, '%Y-%m') m from orders where created > now() - interval 1 day group by m with rollup",
    "orders",
  ],
  [
    "select * from orders where created between date_sub(curdate(), interval (1 + 2) month) and '2030-01-01'",
    "orders",
  ],
  [
    "select timestampdiff(day, created, now()), extract(year from created), yearweek(created, 1) from orders",
    "orders",
  ],
  [
    "select group_concat(distinct name order by name desc separator ', ') from orders having count(*) > (1)",
    "orders",
  ],
  [
    "select if(total > .5, 'a', \"b\"), ifnull(name, ''), case when (id) then (1) else (0) end from orders",
    "orders",
  ],
  [
    "select cast(total as decimal(10, 2)), cast(created as datetime(3)), convert(name using utf8mb4) from orders",
    "orders",
  ],
  [
    "select trim(leading '0' from name), substring(name from 1 for 2), left(name, 1), round (total, 1) from orders",
    "orders",
  ],
  [
    "select id div 2, id mod 3, id <=> null, -id - -1, 1e3, 0x1F, x'41', _utf8mb4'é', not (id xor 1) from orders",
    "orders",
  ],
  [
    "select * from orders where name like 'a\\_%' or name regexp '^\\\\d+$' or name = 'it''s -- # /*'",
    "orders",
  ],
  [
    "select o.*, p.name from orders o left outer join products as p on p.id = o.id and left(p.name, 1) = 'a'",
    "orders products",
  ],
  [
    "select straight_join * from orders force index (k) join products use index for join (k) using (id)",
    "orders products",
  ],
  ["select 1 from (orders a, orders b) cross join (products c natural join products d)", "orders products"],
  [
    "select (select max(id) from products), (1 + 2) * 3 from orders where (id, total) in ((1, 2), (3, 4))",
    "orders products",
  ],
  [
    "select * from orders o where not exists (select 1 from products p where p.id = o.id) and id > any (select 1)",
    "orders products",
  ],
  [
    "(select id from orders order by id limit 1) union all (select id from products) order by 1 limit 5 offset 1",
    "orders products",
  ],
  ["select id from orders except select id from products", "orders products"],
  ["select t.n from (select count(*) n from orders group by year(created)) as t order by t.n desc", "orders"],
  [
    "with a as (select * from orders), b (n) as (select id from a) select * from b join a on n = id",
    "orders",
  ],
  ["with recursive days as (select 1 n union all select n + 1 from days where n < 7) select * from days", ""],
  [
    "select rank() over (partition by name order by total), sum(total) over w from orders window w as (order by id)",
    "orders",
  ],
  [
    "select avg(total) over (order by id rows between 6 preceding and current row), lag(id, 1) over (order by id) from orders",
    "orders",
  ],
  [
    "select json_unquote(json_extract(data, '$.a')) from orders where match (name) against ('tea' in boolean mode)",
    "orders",
  ],
  [
    "select j.* from orders, json_table(data, '$[*]' columns (n for ordinality, sku varchar(9) path '$.s')) j",
    "orders",
  ],
  [
    "-- this month\r\nselect id # the key\n, /* it's here */ name as 名前, total année from orders -- done",
    "orders",
  ],
  ["select now(), current_date, 1 from dual", ""],
  ["explain format=json select * from orders", "orders"],
  ["describe orders", "orders"],
  ["desc `orders` total", "orders"],
  ["describe shop.orders 't%'", "orders"],
  ["SHOW FULL COLUMNS FROM orders LIKE 't%';", "orders"],
  ["show fields in products from shop where `Key` <> ''", "products"],
  ["show columns from hr.orders from shop", "orders"],
  ["show columns from orders where lower(Field) in ('id', 'name')", "orders"],
  ["show index from shop.orders", "orders"],
  ["show create table `orders`", "orders"],
  ["select DATABASE(), schema ()", ""],
];

/** Each with the view of information_schema that it reads. */
export const CATALOG_READS = [
  ["SHOW TABLES", "tables"],
  ["show full tables from `shop` like 'o%'", "tables"],
  ["show tables in shop where Tables_in_shop <> 'a'", "tables"],
  ["show table status", "tables"],
  ["show databases like 's%'", "schemata"],
  ["SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = DATABASE()", "tables"],
  ["select column_name from `Information_Schema`.`Columns` where table_name = 'orders'", "columns"],
  ["describe information_schema.STATISTICS", "statistics"],
];

/** Each with the tables that it names, and those that count as written. */
export const WRITES = [
  [
    "insert into orders (id, name) values (1, 'a'), (2, default) on duplicate key update id = values(id)",
    "orders",
    "orders",
  ],
  ["insert ignore orders value (1, 1, '', now(), null)", "orders", "orders"],
  ["replace delayed into orders set id = (select max(id) from products)", "orders products", "orders"],
  [
    "insert into orders (id) select a.id from products a join products b on 1 on duplicate key update total = 1",
    "orders products",
    "orders",
  ],
  [
    "update low_priority orders set total = total * 2 where id in (select id from products) limit 1",
    "orders products",
    "orders",
  ],
  [
    "update orders o join products p on p.id = o.id set o.total = p.total",
    "orders products",
    "orders products",
  ],
  ["delete from orders where id = 1 order by id limit 1", "orders", "orders"],
  ["delete o from orders o join products p using (id)", "orders products", "orders products"],
  ["select * from orders for update", "orders", ""],
  ["select * from orders lock in share mode", "orders", ""],
];

/** Each reaches `salaries` on some server or in some mode, and is refused with this cause. */
export const REFUSED = [
  ["select id from orders /*! union select id from salaries */", "executable comment"],
  ["select id from orders /*M!100000 union select id from salaries */", "executable comment"],
  ["select 1--1 union select id from salaries", "-- with no space"],
  ["select 1 --\funion\nselect id from salaries", "plain space"],
  ["select 'a\\'' , (select id from salaries) -- ' from orders", "backslash before its quote"],
  ["select 'a\\' , (select id from salaries) -- ' from orders", "backslash before its quote"],
  ['select "a\\"" , (select id from salaries) -- " from orders', "backslash before its quote"],
  ["select 1 /* /* */ from salaries -- */", "nested"],
  ['select id from "salaries"', "table's name"],
  ["select id from [salaries]", "only within quotes"],
  ["select id from {oj salaries left join orders on 1}", "only within quotes"],
  ["select $a$ ' $a$ from salaries -- '", "only within quotes"],
  ["select 1e0from salaries", "malformed number"],
  ["select 1.from salaries", "malformed number"],
  ["select \\Nfrom salaries", "only within quotes"],
  ["select id àfrom salaries", "needs backticks"],
  ["select id from.`salaries`", "needs backticks"],
  ["select id from shop . salaries", "dot"],
  ["select 1 from (select 1 `5`) `where` join orders on where.5, salaries", "malformed number"],
  ["select id from `#mysql50#salaries`", "#mysql50#"],
  ["select 1 from orders for system_time all, salaries", "period"],
  ["select 1 from orders partition (p0), salaries", "a join, or a clause"],
  ["select 1 minus select id from salaries", "SELECT within"],
  ["select 1 in (table salaries)", "TABLE within"],
  ["select next value for salaries", "sequence"],
  ["select salaries.nextval", "sequence"],
  ["delete from orders using (orders, salaries)", "a join, or a clause"],
  ["with a as (select 1) delete from salaries", "needs SELECT"],
  ["select 1; select id from salaries", "exactly one"],
];
