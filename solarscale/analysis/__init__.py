"""Analysis of a scanned atlas: changes, totals, reviews, SQL queries and costs."""
