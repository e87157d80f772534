"""Runs the migrations on the connection that app.corpus.database hands over, inside its transaction."""

from alembic import context

from app.corpus.tables import schema

context.configure(connection=context.config.attributes["connection"], target_metadata=schema, render_as_batch=True)
context.run_migrations()
