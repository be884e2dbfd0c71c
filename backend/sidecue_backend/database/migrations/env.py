"""Alembic runs this with the connection that `Database` has opened."""

from alembic import context

from sidecue_backend.database.tables import Table

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Table.metadata,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
