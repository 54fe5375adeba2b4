-- A database as the first schema wrote it. Every release must open it, so it never changes.
BEGIN TRANSACTION;
CREATE TABLE dss_decisions (
	id TEXT NOT NULL,
	time DATETIME NOT NULL,
	ruleset TEXT NOT NULL,
	version TEXT NOT NULL,
	status TEXT NOT NULL,
	rule TEXT,
	decision TEXT NOT NULL,
	input TEXT NOT NULL,
	masked TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "dss_decisions" VALUES('066416cb0a2889644a57460baf63f1f0','2027-01-02 14:08:38.762633','loans','a','decided','r1','"yes"','{"age":41}','["name"]');
CREATE TABLE dss_marks (
	folder TEXT NOT NULL,
	ruleset TEXT NOT NULL,
	revision INTEGER NOT NULL,
	PRIMARY KEY (folder, ruleset)
);
INSERT INTO "dss_marks" VALUES('here','loans',1);
CREATE TABLE dss_revisions (
	ruleset TEXT NOT NULL,
	revision INTEGER NOT NULL,
	version TEXT,
	time DATETIME NOT NULL,
	source TEXT NOT NULL,
	message TEXT,
	PRIMARY KEY (ruleset, revision)
);
INSERT INTO "dss_revisions" VALUES('loans',1,'a','2027-01-02 14:08:38.259509','put','Huế');
INSERT INTO "dss_revisions" VALUES('loans',2,NULL,'2027-01-02 14:08:38.761315','delete',NULL);
CREATE TABLE dss_rulesets (
	name TEXT NOT NULL,
	revision INTEGER NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "dss_rulesets" VALUES('loans',2);
CREATE TABLE dss_schema (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT dss_schema_pkc PRIMARY KEY (version_num)
);
INSERT INTO "dss_schema" VALUES('0001');
CREATE TABLE dss_texts (
	ruleset TEXT NOT NULL,
	version TEXT NOT NULL,
	text BLOB NOT NULL,
	PRIMARY KEY (ruleset, version)
);
INSERT INTO "dss_texts" VALUES('loans','a',X'7468652074657874');
CREATE INDEX dss_decisions_by_ruleset ON dss_decisions (ruleset, id);
COMMIT;
