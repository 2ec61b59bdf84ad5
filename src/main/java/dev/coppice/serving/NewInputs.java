package dev.coppice.serving;

/** Whether a canary may need inputs that the main version does not. */
public enum NewInputs {
    REFUSED,
    ALLOWED
}
