package dev.coppice.forest.format;

/** The model files that can be read. */
public enum ModelFormat {
    XGBOOST_JSON,
    XGBOOST_UBJSON,
    LIGHTGBM_TEXT
}
