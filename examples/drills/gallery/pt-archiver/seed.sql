CREATE DATABASE shop;
USE shop;
CREATE TABLE orders (id int PRIMARY KEY, closed int);
CREATE TABLE orders_archive LIKE orders;
INSERT INTO orders VALUES (1, 1), (2, 1), (3, 1), (4, 1), (5, 0);
