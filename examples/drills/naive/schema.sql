CREATE TABLE customers (name text PRIMARY KEY, cents integer NOT NULL);
CREATE TABLE invoices (customer text NOT NULL, day date NOT NULL, cents integer NOT NULL);

INSERT INTO customers
SELECT name, 500 * number
FROM unnest('{ada,ben,cleo,dev,eli,fay,gus,hana,ivo,jun,kit,lea}'::text[]) WITH ORDINALITY AS list (name, number);
