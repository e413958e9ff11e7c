package dev.lockstep.tests.gpu.standin;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs test methods in a child JVM whose NVIDIA libraries are the host stand-in. A test starts with
 * one device and no fault (see {@link StandIn#configure}), and fails if it breaches a library's
 * contract or leaks a resource.
 *
 * <p>All such tests share one child, which is replaced if it dies. Only the test method runs there,
 * on a new instance: its arguments must be serializable, lifecycle methods stay behind, and shared
 * set-up belongs in a lazily initialized holder class.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(StandInExtension.class)
public @interface OnStandIn {}
