package dev.lockstep.tests.gpu.standin;

import static org.junit.platform.commons.support.ReflectionSupport.findMethod;
import static org.junit.platform.commons.support.ReflectionSupport.invokeMethod;

import java.io.Serializable;
import java.util.List;
import org.junit.platform.commons.support.ReflectionSupport;

/** A call of a test method, on its way to the child JVM. */
@SuppressWarnings("ArrayRecordComponent")
record RemoteTest(Class<?> type, String method, Class<?>[] parameters, Object[] arguments)
    implements Serializable {

  /** Returns the failure, or null. */
  Throwable run() {
    StandIn.configure("");
    Throwable failure = null;
    try {
      invokeMethod(
          findMethod(type, method, parameters).orElseThrow(),
          ReflectionSupport.newInstance(type),
          arguments);
    } catch (Throwable e) {
      failure = e;
    }
    StandIn.configure("");
    List<String> breaches = StandIn.takeBreaches();
    List<String> leaks = StandIn.takeLeaks();
    if (!breaches.isEmpty()) {
      return new AssertionError("The stand-in saw:\n" + String.join("\n", breaches), failure);
    }
    return failure != null || leaks.isEmpty() ? failure : new AssertionError("Leaked " + leaks);
  }
}
