-- Run from the repository's root: ./infergate sql -f samples/demo.sql

CREATE TABLE blobs_00 AS
SELECT parse_filename(filename) AS name, content AS frame FROM read_blob('samples/photos/*.jpg');

CREATE TABLE img_table AS SELECT name AS img_id, frame AS img FROM blobs_00;

CREATE TABLE text_table AS SELECT text_id, text FROM read_csv('samples/captions.csv');

-- A row for each object in each photo. The photo of grass has none.
SELECT objects_inference(frame) FROM blobs_00;

-- The captions that fit each photo. Every photo and every caption goes through the model once.
SELECT img_id, text_id FROM img_table JOIN text_table ON is_match(img_table.img, text_table.text) = TRUE;
