package dev.coppice.service.cli.commands;

/** The arguments cannot be honoured, and the service has not been asked. */
final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String message;

    UsageException(String message) {
        this.message = message;
    }

    @Override
    public String getMessage() {
        return message;
    }
}
