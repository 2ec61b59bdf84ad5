package dev.coppice.service.machines.batch;

import dev.coppice.service.machines.Machine;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/** The commands of Grid Engine. */
final class GridEngine implements BatchSystem {
    @Override
    public List<String> submit(String jobName, String variable, Path script) {
        return List.of("qsub", "-N", jobName, "-r", "n", "-v", variable, script.toString());
    }

    /** The plain listing cuts a job's name to ten characters. */
    @Override
    public List<String> list(String jobName) {
        return List.of("qstat", "-xml", "-s", "prs", "-u", System.getProperty("user.name"));
    }

    @Override
    public List<Machine> parse(String output, String jobName) {
        NodeList jobs = root(output).getElementsByTagName("job_list");
        return IntStream.range(0, jobs.getLength())
                .mapToObj(index -> (Element) jobs.item(index))
                .filter(job -> text(job, "JB_name").equals(jobName))
                .map(job -> job(text(job, "JB_job_number"), text(job, "state")))
                .toList();
    }

    /** A state is a set of letters: d for deletion, E for an error, and q for queued. */
    private static Machine job(String id, String letters) {
        Machine.State state = letters.contains("d")
                ? Machine.State.LEAVING
                : letters.contains("E")
                        ? Machine.State.FAILED
                        : letters.contains("q") ? Machine.State.QUEUED : Machine.State.STARTED;
        return new Machine(id, id, state, letters);
    }

    private static Element root(String xml) {
        try {
            DocumentBuilderFactory parsers = DocumentBuilderFactory.newDefaultInstance();
            parsers.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            Element root = parsers.newDocumentBuilder()
                    .parse(new InputSource(new StringReader(xml)))
                    .getDocumentElement();
            if (!root.getTagName().equals("job_info")) {
                throw Commands.failure(
                        "qstat gave no list of jobs: " + root.getTextContent().strip());
            }
            return root;
        } catch (IOException | SAXException | ParserConfigurationException e) {
            throw Commands.failure("Cannot read the output of qstat: " + e.getMessage());
        }
    }

    private static String text(Element job, String tag) {
        Node found = job.getElementsByTagName(tag).item(0);
        if (found == null) {
            throw Commands.failure("Cannot read the output of qstat: a job has no " + tag + ".");
        }
        return found.getTextContent();
    }

    @Override
    public List<String> cancel(String jobName, List<String> ids) {
        return Stream.concat(Stream.of("qdel"), ids.stream()).toList();
    }
}
