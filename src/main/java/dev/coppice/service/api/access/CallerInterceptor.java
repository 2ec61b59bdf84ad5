package dev.coppice.service.api.access;

import dev.coppice.service.catalog.Caller;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Modifier;

/** Binds the request's {@link Caller} around the routes of a resource that {@link RecordsCaller}. */
@RecordsCaller
@Interceptor
@Priority(Interceptor.Priority.APPLICATION)
final class CallerInterceptor {
    private final CurrentVertxRequest request;
    private final Callers callers;

    CallerInterceptor(CurrentVertxRequest request, Callers callers) {
        this.request = request;
        this.callers = callers;
    }

    @AroundInvoke
    Object bind(InvocationContext route) throws Exception {
        if (!Modifier.isPublic(route.getMethod().getModifiers())) {
            return route.proceed();
        }
        String name = callers.of(request.getCurrent().request());
        return Caller.named(name.isEmpty() ? "anonymous" : name).call(route::proceed);
    }
}
