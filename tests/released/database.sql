BEGIN TRANSACTION;
CREATE TABLE accounts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	folded_name TEXT NOT NULL, 
	is_wearer BOOLEAN NOT NULL, 
	password_hash TEXT, 
	keep_days INTEGER, 
	sensitivity INTEGER, 
	is_sensitivity_new BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_accounts_folded_name UNIQUE (folded_name)
);
INSERT INTO "accounts" VALUES(1,'Sam','sam',1,'$argon2id$v=19$m=65536,t=3,p=4$G4hwBkyTQrvoKFALCYh+hw$Lnmc95GUU4OioGxe+ssRBaDQGcoQSIN3k+UxzmxhOos',30,NULL,0,'2026-12-27 13:32:52.773286');
INSERT INTO "accounts" VALUES(2,'Jo','jo',0,'$argon2id$v=19$m=65536,t=3,p=4$G4hwBkyTQrvoKFALCYh+hw$Lnmc95GUU4OioGxe+ssRBaDQGcoQSIN3k+UxzmxhOos',30,NULL,0,'2026-12-27 13:32:55.020287');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE codes (
	sha256 TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	account_id INTEGER, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_codes PRIMARY KEY (sha256), 
	CONSTRAINT fk_codes_account_id FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "codes" VALUES('3df09806b6fb0fd47b70ac5171cb748aabfecf965ccc1ed92e138476f025a415','sign-in',1,'2027-01-10 13:32:54.604385');
INSERT INTO "codes" VALUES('2d76f2bc83955ec214719d8b6b65cc20930fc6c72d8363d69809bb62927b78d1','sign-in',2,'2027-01-10 13:32:55.020985');
CREATE TABLE cues (
	session_id TEXT NOT NULL, 
	id TEXT NOT NULL, 
	turn TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	speaker TEXT, 
	start DOUBLE NOT NULL, 
	"end" DOUBLE NOT NULL, 
	confidence DOUBLE NOT NULL, 
	reasons JSON NOT NULL, 
	sensitivity INTEGER NOT NULL, 
	shown BOOLEAN NOT NULL, 
	verdict TEXT, 
	CONSTRAINT pk_cues PRIMARY KEY (session_id, id), 
	CONSTRAINT fk_cues_session_id FOREIGN KEY(session_id) REFERENCES sessions (id) ON DELETE CASCADE
);
INSERT INTO "cues" VALUES('abda6c9388de4cb3','c1','t2','question','Player2',3.5,4.99,0.9867,'["asked a question", "said you"]',3,1,'right');
INSERT INTO "cues" VALUES('abda6c9388de4cb3','c2','t6','question','Player2',23.1,24.59,0.9867,'["asked a question", "said you"]',3,0,NULL);
CREATE TABLE devices (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	wearer_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	token_sha256 TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	used_at DATETIME, 
	CONSTRAINT fk_devices_wearer_id FOREIGN KEY(wearer_id) REFERENCES accounts (id) ON DELETE CASCADE, 
	CONSTRAINT uq_devices_token_sha256 UNIQUE (token_sha256)
);
INSERT INTO "devices" VALUES(1,1,'Zoë''s phone','63ddad0727e1a8c75875a9187a3699dac37c967e65c1203e388df85835e6525e','2026-12-27 13:32:55.153450','2026-12-27 13:32:56.051282');
CREATE TABLE guesses (
	id INTEGER NOT NULL, 
	name_sha256 TEXT NOT NULL, 
	address TEXT NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_guesses PRIMARY KEY (id)
);
INSERT INTO "guesses" VALUES(1,'e96e02d8e47f2a7c03be5117b3ed175c52aa30fb22028cf9c96f261563577605','127.0.0.1','2026-12-27 13:48:01.722211');
CREATE TABLE looks (
	id INTEGER NOT NULL, 
	wearer_id INTEGER NOT NULL, 
	session_id TEXT, 
	reader TEXT NOT NULL, 
	what TEXT NOT NULL, 
	words BOOLEAN NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_looks PRIMARY KEY (id), 
	CONSTRAINT fk_looks_session_id FOREIGN KEY(session_id) REFERENCES sessions (id) ON DELETE CASCADE, 
	CONSTRAINT fk_looks_wearer_id FOREIGN KEY(wearer_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "looks" VALUES(1,1,'abda6c9388de4cb3','Jo','session',1,'2026-12-27 13:33:01.413605');
CREATE TABLE notes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	session_id TEXT NOT NULL, 
	author_id INTEGER NOT NULL, 
	time DOUBLE, 
	text TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_notes_author_id FOREIGN KEY(author_id) REFERENCES accounts (id) ON DELETE CASCADE, 
	CONSTRAINT fk_notes_session_id FOREIGN KEY(session_id) REFERENCES sessions (id) ON DELETE CASCADE
);
INSERT INTO "notes" VALUES(1,'abda6c9388de4cb3',2,5.0,'It''s "fine"; 🙂','2026-12-27 13:33:01.587569');
CREATE TABLE players (
	session_id TEXT NOT NULL, 
	label TEXT NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_players PRIMARY KEY (session_id, label), 
	CONSTRAINT fk_players_session_id FOREIGN KEY(session_id) REFERENCES sessions (id) ON DELETE CASCADE
);
INSERT INTO "players" VALUES('abda6c9388de4cb3','Player2','Zoë');
CREATE TABLE sessions (
	id TEXT NOT NULL, 
	wearer_id INTEGER NOT NULL, 
	title TEXT, 
	device TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	seconds DOUBLE NOT NULL, 
	live_until DATETIME, 
	is_complete BOOLEAN NOT NULL, 
	is_kept BOOLEAN NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT pk_sessions PRIMARY KEY (id), 
	CONSTRAINT fk_sessions_wearer_id FOREIGN KEY(wearer_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "sessions" VALUES('abda6c9388de4cb3',1,'Picnic','Zoë''s phone','2026-12-27 13:32:56.051282',29.2,NULL,1,1,NULL);
CREATE TABLE shares (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	wearer_id INTEGER NOT NULL, 
	caregiver_id INTEGER, 
	session_id TEXT, 
	label TEXT NOT NULL, 
	words BOOLEAN NOT NULL, 
	code_sha256 TEXT, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT fk_shares_caregiver_id FOREIGN KEY(caregiver_id) REFERENCES accounts (id) ON DELETE CASCADE, 
	CONSTRAINT fk_shares_session_id FOREIGN KEY(session_id) REFERENCES sessions (id) ON DELETE CASCADE, 
	CONSTRAINT fk_shares_wearer_id FOREIGN KEY(wearer_id) REFERENCES accounts (id) ON DELETE CASCADE, 
	CONSTRAINT uq_shares_code_sha256 UNIQUE (code_sha256)
);
INSERT INTO "shares" VALUES(1,1,2,NULL,'For help',1,NULL,'2026-12-27 13:33:01.129336',NULL);
CREATE TABLE spans (
	session_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	cause TEXT, 
	start DOUBLE NOT NULL, 
	"end" DOUBLE, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_spans PRIMARY KEY (session_id, number), 
	CONSTRAINT fk_spans_session_id FOREIGN KEY(session_id) REFERENCES sessions (id) ON DELETE CASCADE
);
INSERT INTO "spans" VALUES('abda6c9388de4cb3',1,'words',NULL,0.0,NULL,'2026-12-27 13:32:56.063215');
INSERT INTO "spans" VALUES('abda6c9388de4cb3',2,'gap','lost',9.6,19.6,'2026-12-27 13:32:57.175469');
INSERT INTO "spans" VALUES('abda6c9388de4cb3',3,'bookmark',NULL,5.0,5.0,'2026-12-27 13:32:57.765807');
INSERT INTO "spans" VALUES('abda6c9388de4cb3',4,'pause',NULL,9.6,9.6,'2026-12-27 13:32:57.778635');
CREATE TABLE turns (
	session_id TEXT NOT NULL, 
	id TEXT NOT NULL, 
	start DOUBLE NOT NULL, 
	"end" DOUBLE NOT NULL, 
	speaker TEXT, 
	words TEXT, 
	CONSTRAINT pk_turns PRIMARY KEY (session_id, id), 
	CONSTRAINT fk_turns_session_id FOREIGN KEY(session_id) REFERENCES sessions (id) ON DELETE CASCADE
);
INSERT INTO "turns" VALUES('abda6c9388de4cb3','t1',0.5,2.49,'Player1','It may rain later today.');
INSERT INTO "turns" VALUES('abda6c9388de4cb3','t2',3.5,4.99,'Player2','What do you think?');
INSERT INTO "turns" VALUES('abda6c9388de4cb3','t3',6.0,7.0,'Player1','It may rain later today.');
INSERT INTO "turns" VALUES('abda6c9388de4cb3','t4',8.01,8.99,'Player1','It may rain later today.');
INSERT INTO "turns" VALUES('abda6c9388de4cb3','t5',20.1,22.09,'Player1','It may rain later today.');
INSERT INTO "turns" VALUES('abda6c9388de4cb3','t6',23.1,24.59,'Player2','What do you think?');
INSERT INTO "turns" VALUES('abda6c9388de4cb3','t7',25.6,26.6,'Player1','It may rain later today.');
INSERT INTO "turns" VALUES('abda6c9388de4cb3','t8',27.61,28.59,'Player1','It may rain later today.');
CREATE INDEX ix_guesses_address ON guesses (address);
CREATE INDEX ix_guesses_name_sha256 ON guesses (name_sha256);
CREATE INDEX ix_codes_account_id ON codes (account_id);
CREATE INDEX ix_devices_wearer_id ON devices (wearer_id);
CREATE INDEX ix_sessions_expires_at ON sessions (expires_at);
CREATE INDEX ix_sessions_wearer_id ON sessions (wearer_id, started_at);
CREATE INDEX ix_looks_session_id ON looks (session_id);
CREATE INDEX ix_looks_wearer_id ON looks (wearer_id);
CREATE INDEX ix_notes_author_id ON notes (author_id);
CREATE INDEX ix_notes_session_id ON notes (session_id);
CREATE INDEX ix_shares_caregiver_id ON shares (caregiver_id);
CREATE INDEX ix_shares_session_id ON shares (session_id);
CREATE INDEX ix_shares_wearer_id ON shares (wearer_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('accounts',2);
INSERT INTO "sqlite_sequence" VALUES('devices',1);
INSERT INTO "sqlite_sequence" VALUES('shares',1);
INSERT INTO "sqlite_sequence" VALUES('notes',1);
COMMIT;
