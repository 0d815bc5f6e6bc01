// Works the report of the failing example as a reader would, and leaves the outcome on the root element.
(async () => {
  const failures = [];
  const expect = (condition, what) => condition || failures.push(what);
  const library = document.querySelector('article:last-of-type');
  const all = (selector, root = library) => [...root.querySelectorAll(selector)];
  const shown = () => all('.finding').filter((finding) => finding.checkVisibility()).length;
  const filter = (name, value) => {
    const control = library.querySelector('.filter').elements[name];
    control.value = value;
    control.dispatchEvent(new Event('input', {bubbles: true}));
  };
  const settle = () => new Promise((resolve) => setTimeout(resolve, 100));

  try {
    await settle();
    expect(library.querySelector('h1').textContent === 'Does not conform', 'the verdict is the headline');
    expect(!document.querySelector('img') && document.title !== 'broken', 'foreign text stays text');
    expect(library.querySelector('.verdict b').textContent.includes('{{title}} & ../../ \\x1b[2J 测'), 'and is all shown');
    expect(performance.getEntriesByType('resource').length === 0, 'nothing is fetched');
    if (innerWidth > 1000) {
      const isOnFirstScreen = (selector) => library.querySelector(selector).getBoundingClientRect().bottom <= 768;
      expect(['.waivers', '.grid', '.judged .listing'].every(isOnFirstScreen), 'the summary fits one screen');
    } else {
      expect(getComputedStyle(document.body).backgroundColor === 'rgb(15, 19, 24)', 'dark mode is dark');
    }

    const ids = all('[id]', document).map((element) => element.id);
    expect(new Set(ids).size === ids.length, 'anchors are unique');
    expect(all('a[href^="#"]', document).every((link) => ids.includes(link.hash.slice(1))), 'every link has a target');

    expect(shown() === 3, 'all findings show at first');
    filter('op', 'celu');
    expect(shown() === 2, 'the operator filters');
    filter('label', 'waived');
    expect(shown() === 1, 'filters combine');
    filter('words', 'FAR too');
    expect(shown() === 0 && library.querySelector('output').value === '0 of 3 shown', 'words filter');

    const symptom = library.querySelector('.finding .symptom');
    location.hash = symptom.id;
    await settle();
    expect(symptom.querySelector('dl').checkVisibility(), 'a link reveals a symptom beneath its cause');
    filter('op', 'celu');

    const finding = library.querySelector('.finding[data-op="erfc"]');
    location.hash = finding.id;
    await settle();
    expect(finding.open && finding.checkVisibility(), 'a link reveals a finding that was filtered out');

    // Returns what the link opened.
    const follow = async (link) => {
      link.click();
      await settle();
      const target = document.querySelector(':target');
      const top = target.getBoundingClientRect().top;
      expect(target.id === link.hash.slice(1) && top >= -1 && top < innerHeight, `${link.hash} comes into view`);
      return target;
    };
    const ruleLink = all('.rules .item a').find((link) => link.hash === '#' + finding.id);
    filter('op', 'celu');
    ruleLink.scrollIntoView({block: 'center'});
    const place = scrollY;
    expect((await follow(ruleLink)).open && shown() === 3, 'a rule leads to its finding');
    history.back();
    await settle();
    expect(Math.abs(scrollY - place) < 2 && shown() === 2, 'Back returns to the place, and to its list');
    filter('op', '');

    for (const link of all('.versus td a, .grid td a', document)) {
      const target = await follow(link);
      const row = link.closest('tr');
      const [op] = /celu|erfc|normal/.exec(row.cells[0].textContent + row.parentElement.rows[0].textContent);
      const article = link.closest('article') ?? all('article', document)[link.closest('td').cellIndex - 1];
      expect(article.contains(target) && target.id.includes(op), `${link.hash} is of its row and library`);
      if (/^[\d.]+$/.test(link.textContent)) {
        expect(target.querySelector('b').textContent === link.textContent, `${link.hash} shows the cell's number`);
      }
      history.back();
      await settle();
    }

    library.querySelector('.rules').scrollIntoView();
    expect(library.querySelector('.bar').getBoundingClientRect().top === 0, 'the name of the library stays in view');
    const search = library.querySelector('[id$="rules"] input');
    search.value = 'null tensor';
    search.dispatchEvent(new Event('input', {bubbles: true}));
    expect(all('.rules .item').filter((rule) => rule.checkVisibility()).length === 1, 'rules can be searched');

    finding.open = true;
    expect(finding.querySelector('summary').textContent.includes('intermittent'), 'a title says that it comes and goes');
    finding.querySelector('dd.listing .copy').click();
    expect(getSelection().toString().startsWith('opconform replay '), 'the replay command can be copied');
    finding.querySelector('.source summary').click();
    finding.querySelector('.source .copy').click();
    expect(getSelection().toString().startsWith('int main() {}  // </pre>'), 'the reproducer can be copied');

    const row = library.querySelector('tbody[id$="error-erfc-int32-float"]');
    expect(!row.querySelector('svg').checkVisibility(), 'mixed dtypes start folded');
    all('.grid a').find((link) => link.hash === '#' + row.id).click();
    expect(row.querySelector('svg .bars').getBoundingClientRect().width > 200, 'a cell of the grid opens its plot');
    row.querySelector('.toggle').focus();
    expect(document.activeElement.matches('button.toggle'), 'the keyboard reaches a row');
    document.activeElement.click();
    expect(!row.querySelector('svg').checkVisibility(), 'a row folds again');

    dispatchEvent(new Event('beforeprint'));
    expect(all('.finding').every((details) => details.open), 'printing unfolds the findings');
    expect(document.documentElement.scrollWidth <= innerWidth, 'the page never scrolls sideways');

    const bytes = Uint8Array.from(atob(document.getElementById('junit').textContent), (c) => c.charCodeAt(0));
    const junit = new DOMParser().parseFromString(new TextDecoder('utf-8', {fatal: true}).decode(bytes), 'text/xml');
    expect(!junit.querySelector('parsererror'), 'junit.xml is well formed');
    expect(all('failure', junit).some((failure) => failure.textContent.includes('</pre><\/script>')), 'and keeps the text');
  } catch (error) {
    failures.push(String(error));
  }
  document.documentElement.dataset.outcome = failures.length ? 'not so: ' + failures.join('; ') : 'passed';
})();
