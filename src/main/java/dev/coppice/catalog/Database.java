package dev.coppice.catalog;

import jakarta.inject.Singleton;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** The catalog's database, migrated to today's schema. Calls that one thread nests share a transaction. */
@Singleton
public final class Database {
    private final Jdbi jdbi;

    /** @param folder held before the database in it is touched */
    Database(DataFolder folder, DataSource source, Flyway flyway) {
        flyway.migrate();
        this.jdbi = Jdbi.create(source);
    }

    /** Commits every catalog change that {@code work} makes, or none. */
    public <T> T atomically(Supplier<T> work) {
        return write(handle -> work.get());
    }

    <T> T read(Function<Handle, T> query) {
        return jdbi.withHandle(query::apply);
    }

    <T> T write(Function<Handle, T> change) {
        return jdbi.inTransaction(change::apply);
    }

    void change(Consumer<Handle> change) {
        jdbi.useTransaction(change::accept);
    }
}
