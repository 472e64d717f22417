ALTER TABLE seen_pages ADD COLUMN wording text;
